"""One batch of requests on its way to slates."""
