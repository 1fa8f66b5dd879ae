"""Reads SQL, the commands of Redis and MongoDB, and the calls of database libraries."""
