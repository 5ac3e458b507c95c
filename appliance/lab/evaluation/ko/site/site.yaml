# The evaluation's Korean hospital. It is fictional, as is every person and number in it, and it never closes.
name: 단풍골병원
language: ko
country: KR
zone: Asia/Seoul
emergency_number: 119
crisis_line: 109
stock_flows: true
numbers: {main: main, converse: converse, appointments: appointments, visiting: visiting, hold: hold}
targets: {operator: operator, emergency: emergency, crisis: emergency, nurse: nurse}
holidays: {public: false}
scheduler: embedded
booking:
  departments:
    han: {price: 20000}
    oh: {price: 35000}
    seo: {price: 15000}
    bae: {price: 40000}
    moon: {price: 30000}
