"""What EOS and NX-OS share, as both follow the command line of Cisco's IOS."""
