-- A JSON list of the members whose words a sheet may hold, because its author reworded their text.
ALTER TABLE sheets ADD COLUMN writers TEXT;
