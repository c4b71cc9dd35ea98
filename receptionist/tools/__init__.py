"""Typed actions. Every change to bookings, customers and the inbox is made here, and none of them commits."""
