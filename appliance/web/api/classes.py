"""A lab's own classes."""

from fastapi import APIRouter

router = APIRouter()
