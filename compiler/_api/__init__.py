"""What `import humec` offers."""
