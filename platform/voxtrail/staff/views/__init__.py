"""The pages. Each fetches through the gate, and changes things through a service."""
