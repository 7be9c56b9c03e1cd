from wvtui.cli.main import main

main()
