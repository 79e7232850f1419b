"""What comes after a count: seeding from a suspension, and a culture's growth over days."""
