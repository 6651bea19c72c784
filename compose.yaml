name: threadbard

services:
  bot:
    build: .
    env_file: .env
    environment:
      # These win over .env, whose paths are the host's and would lie outside the volume.
      THREADBARD_STATE_DIR: /data/state
      HF_HOME: /data/models
    # Names the host, for a model that runs there. Docker Desktop has this name by itself, and Linux does not.
    extra_hosts: ["host.docker.internal:host-gateway"]
    volumes:
      - data:/data
    restart: unless-stopped
    stop_grace_period: 30s
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
