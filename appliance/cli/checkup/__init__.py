"""What `scopeside doctor` checks, a module for each subject. None changes anything."""
