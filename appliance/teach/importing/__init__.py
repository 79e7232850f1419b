"""Networks that were trained elsewhere, and models that come from another box."""
