"""Handful's Django project and its one app."""
