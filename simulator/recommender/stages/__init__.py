"""The roles in a funnel, and the components that fill them."""
