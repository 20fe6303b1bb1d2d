"""Controls and components that any page may use."""
