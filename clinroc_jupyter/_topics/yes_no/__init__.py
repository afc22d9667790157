"""Tests with two results, alone and in combination."""
