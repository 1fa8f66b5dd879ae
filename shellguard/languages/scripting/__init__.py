"""Reads JavaScript, Perl, Ruby and PHP, which are alike enough to share one reader."""
