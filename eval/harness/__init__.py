"""What every evaluation suite shares: case folders, running Inquest, grading and publishing."""
