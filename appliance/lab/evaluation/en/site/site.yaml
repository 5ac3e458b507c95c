# The evaluation's hospital, which runs the shipped flows. It is fictional, as is every person and number in it.
# It never closes, so that a spoken call goes the same way at any hour.
name: Maple Valley Hospital
language: en
country: US
zone: America/New_York
emergency_number: 911
crisis_line: 988
stock_flows: true
numbers: {main: main, converse: converse, appointments: appointments, visiting: visiting, hold: hold}
targets: {operator: operator, emergency: emergency, crisis: crisis, nurse: nurse}
holidays: {public: false}
scheduler: embedded
booking:
  departments:
    lee: {price: 45}
    rivera: {price: 70}
    brooks: {price: 35}
    foster: {price: 80}
    hayes: {price: 55}
pronunciations:
  Okafor: Oh-kah-for
