"""The reference's policies on Azure, Bedrock and Vertex AI."""
