from rushes_services.cli import main

main()
