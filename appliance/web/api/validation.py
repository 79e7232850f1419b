"""The validation report, and reviewed fields as a data set."""

from fastapi import APIRouter

router = APIRouter()
