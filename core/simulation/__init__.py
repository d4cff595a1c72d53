"""Seeded trees and traits, with the truth attached."""
