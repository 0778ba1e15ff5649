requirements: [pytest==8.3.4]
requirements_file: requirements.txt
releases: [v3.0, v3.1]
faults:
  direct-bump:
    description: Some devices no longer get firmware updates
    files: [requirements.txt]
    summary: [packaging, '21\.3', '23\.2']
    hidden_test: |
      from updater.jobs import plan


      def test_vendor_version():
          assert plan("2.0-vendor", "wifi") == {"attempts": 1}
  transitive-bump:
    description: Some devices no longer get firmware updates
    files: [requirements.txt]
    summary: [urllib3, '1\.26\.18', '2\.2\.1', transitive|indirect]
    hidden_test: |
      from updater.jobs import plan


      def test_cellular():
          assert plan("1.0", "cellular") == {"attempts": 8}
