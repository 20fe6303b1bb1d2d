"""What all charts share: the figure, axes, margins and palette."""
