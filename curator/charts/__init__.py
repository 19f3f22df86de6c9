"""What each chart shows, and which records lie under any part of it."""
