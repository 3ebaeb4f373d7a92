"""Find and judge the stored records that a few others could be, without changing anything."""
