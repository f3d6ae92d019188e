"""The contracts between services. The modules here are generated from the .proto files at build time."""
