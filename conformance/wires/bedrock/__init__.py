"""Amazon Bedrock's runtime API. `invoke` and `converse` each define a wire."""
