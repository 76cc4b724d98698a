"""Django views: the frame around each Dash panel, the forms, recordings and the report."""
