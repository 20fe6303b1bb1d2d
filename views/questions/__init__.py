"""What each recast question adds to Findings, Present and the report."""
