"""A motor yacht that floats, and sails a course of its own."""
