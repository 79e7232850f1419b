"""Taking models in and giving them out, as files."""

from fastapi import APIRouter

router = APIRouter()
