"""`wardphone evaluate`: whole calls by a synthetic caller, judged apart from the dialogue and its guards."""
