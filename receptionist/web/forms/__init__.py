"""What every form that writes gets without asking: a request key, a check of what it showed, and its typing kept."""
