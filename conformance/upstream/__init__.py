"""The scripted provider: sockets, HTTP/1.1, HTTP/2, CONNECT, and routing to cases."""
