"""What Findings says about a study: its drivers, groups, score and cautions. docs/findings.md has the method."""
