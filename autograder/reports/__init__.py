"""What people and other systems read: feedback, the class report and exported marks."""
