-- A statement for each file, which small_input.sql writes.
.read small_each.sql
