"""How users click, and what a page leaves behind in them."""
