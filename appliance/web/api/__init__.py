"""The routes under /api: one module and one router for each topic."""
