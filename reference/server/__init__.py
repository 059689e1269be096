"""The FastAPI application, authentication and the uvicorn runner."""
