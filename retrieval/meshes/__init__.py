"""Reading 3D files, and making each model ready to describe, show and place."""
