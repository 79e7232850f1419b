"""Whether the daemon and the microscope are well, and telling people when they are not."""
