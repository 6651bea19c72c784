"""Several characters in one story: what each has witnessed, and who speaks next. All of it is pure."""
