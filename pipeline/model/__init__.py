"""The data that the pipeline passes around and stores. Field names are the stored format."""
