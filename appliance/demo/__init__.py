"""The fictional demo hospital: ordinary site files, and a diary that is filled ahead of the present."""
