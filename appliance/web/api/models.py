"""Teaching, rehearsing and promoting methods."""

from fastapi import APIRouter

router = APIRouter()
