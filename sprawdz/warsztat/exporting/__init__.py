"""Taking a student's assistant out of the workbook. Its server is in dane/eksport."""
