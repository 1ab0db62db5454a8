"""What all kinds of answer share: fetching a value, comparing it, and naming its mistake."""
