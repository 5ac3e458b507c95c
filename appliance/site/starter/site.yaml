# Change every value here to your hospital's, then run `wardphone check`.
name: Your Hospital
language: en
country: US
zone: America/New_York
emergency_number: 911
crisis_line: 988

# The flow that answers any number not listed under `numbers`.
default_flow: main

# Ids from directory.csv. Both must answer at all hours.
targets:
  operator: operator
  emergency: emergency

office_hours: office
hours:
  office:
    mon-fri: 08:00-17:00
