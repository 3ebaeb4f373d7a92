"""Keep ownerships, directorships and employments, and read them between entities."""
