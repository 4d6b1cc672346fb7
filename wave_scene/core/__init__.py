"""The mathematics, on numpy alone. Units are metres, seconds, kilograms and radians; Z is up."""
