"""The daemon's and the microscope's health."""

from fastapi import APIRouter

router = APIRouter()
