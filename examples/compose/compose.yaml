# Tests a gateway in one container from wireproof in another. In this directory:
#   docker compose up --build --exit-code-from wireproof
# Replace the `gateway` service with yours. wireproof prints the provider settings that it needs.
services:
  wireproof:
    build:
      context: ../..
      dockerfile_inline: |
        FROM python:3.15
        COPY . /wireproof
        RUN pip install /wireproof
    command:
      - wireproof
      - run
      - --wire=openai-chat
      - --url=http://gateway:4000/v1
      - --provider-host=0.0.0.0
      - --provider-url=http://wireproof:9900
  gateway:
    build:
      dockerfile_inline: |
        FROM python:3.15
        RUN pip install codex-relay==0.5.8
    command:
      - codex-relay
      - --bind=0.0.0.0
      - --port=4000
      - --upstream=http://wireproof:9900/v1
      - --api-key=sk-d29989dee4b5bc920e95a7b8ffdc67cccd0032f5
networks:
  default:
    # Neither container can reach the internet while it runs.
    internal: true
