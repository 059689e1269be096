"""Tests that span both packages."""
